#compdef sweepdiff

# @TABLES@

_sweepdiff_refs() {
    local -a refs
    git rev-parse --git-dir &>/dev/null || return
    refs=(HEAD ${(f)"$(git for-each-ref --format='%(refname:short)' refs/{heads,tags,remotes})"})
    _wanted refs expl commit compadd "$@" -a refs
}

_sweepdiff_tests() {
    local -a tests config
    (($+opt_args[--config])) && config=(--config ${${(Q)opt_args[--config]}/#\~\//$HOME/})
    tests=(${(f)"$(${program/#\~\//$HOME/} list --names $config 2>/dev/null)"})
    _wanted tests expl test compadd -a tests
}

# Each argument is a word to type, or the name of what to look up.
_sweepdiff_offer() {
    local offer expl before=$compstate[nmatches]
    local -a literal=(${@:#@*})
    (($@[(I)@list])) && compset -P '*,'
    (($#literal)) && _wanted values expl value compadd -a literal
    for offer; do
        case $offer in
        @refs) _sweepdiff_refs ;;
        @range) if compset -P '*..'; then _sweepdiff_refs; else _sweepdiff_refs -S ..; fi ;;
        @tests) _sweepdiff_tests ;;
        @files) _files ;;
        @folders) _wanted directories expl folder _path_files -/ ;;
        @programs) _command_names -e ;;
        esac
    done
    ((compstate[nmatches] > before))
}

_sweepdiff() {
    local program=${(Q)words[1]} archs first later
    local -a commands options
    _sweepdiff_commands
    if [[ $CURRENT == 3 && $words[2] == help ]]; then
        _describe -t commands command commands
        return
    elif [[ $CURRENT == 2 && $PREFIX != -* ]]; then
        commands+=('help:list the commands, or the options of one' ${^${=archs}}':compare on that chip')
        _describe -t commands command commands
        return
    elif [[ $words[2] == -* || " $archs " == *" $words[2] "* ]]; then
        _sweepdiff_grammar compare
        ((CURRENT > 2)) || options+=('--version[print the version]')
    else
        _sweepdiff_grammar $words[2]
        shift words
        ((CURRENT--))
    fi
    if (($words[(i)--] < CURRENT)); then
        _files
        return
    fi
    _arguments : $options "1: :{_sweepdiff_offer $first}" "*: :{_sweepdiff_offer $later}"
}

_sweepdiff "$@"
