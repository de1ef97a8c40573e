# Completion of sweepdiff for bash. It needs nothing from the bash-completion package.
# shellcheck shell=bash

# @TABLES@

# Prints what the offers stand for, one a line.
_sweepdiff_candidates() {
    local offer
    for offer; do
        case $offer in
        @refs | @range)
            git rev-parse --git-dir >/dev/null && echo HEAD &&
                git for-each-ref --format='%(refname:short)' refs/heads refs/tags refs/remotes
            ;;
        @tests) "${program/#\~\//$HOME/}" list --names ${config:+--config "${config/#\~\//$HOME/}"} ;;
        @files) compgen -f -- "$word" ;;
        @folders) compgen -d -- "$word" ;;
        @programs) if [[ $word == */* ]]; then compgen -f -- "$word"; else compgen -c -- "$word"; fi ;;
        @list) ;;
        *) printf '%s\n' "$offer" ;;
        esac
    done 2>/dev/null
}

# _sweepdiff_offer WORD OFFERS: the ways to finish WORD. Names come from the repository, so they
# never reach 'compgen -W', which would expand them.
_sweepdiff_offer() {
    local word=$1 head='' each candidate
    read -ra each <<<"$2"
    [[ $2 == *@list* && $word == *,* ]] && head=${word%,*},
    [[ $2 == *@range* && $word == *..* ]] && head=${word%..*}..
    word=${word#"$head"}
    if [[ $2 == *@files* || $2 == *@folders* || $2 == *@programs* ]]; then
        compopt -o filenames 2>/dev/null
        word=${word//\\/}
        while IFS= read -r candidate; do
            [[ $candidate == "$word"* ]] && COMPREPLY+=("$head$candidate")
        done < <(_sweepdiff_candidates "${each[@]}")
        return 0
    fi
    if [[ $2 == *@range* && ! $head ]]; then compopt -o nospace 2>/dev/null; fi
    while IFS= read -r candidate; do
        [[ $candidate =~ ^[[:alnum:]_./+@-]*$ ]] || printf -v candidate %q "$candidate"
        [[ $2 == *@range* && ! $head ]] && candidate+=..
        [[ $candidate == "$word"* ]] && COMPREPLY+=("$head$candidate")
    done < <(_sweepdiff_candidates "${each[@]}")
    return 0
}

# Sets `typed` to the words before the one being completed. Bash breaks words at = and :, which
# this takes back, but for the = that follows a flag.
_sweepdiff_words() {
    local i word joins=''
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == = && ${COMP_WORDS[i - 1]} == -* ]]; then
            continue
        elif ((i > 1)) && [[ $word == [=:] || $joins ]]; then
            typed[-1]+=$word
        else
            typed+=("$word")
        fi
        [[ $word == [=:] ]] && joins=yes || joins=''
    done
    [[ ! $joins ]]
}

# Sets `offers` to what may follow the words in `typed`, and `config` to the value of --config.
_sweepdiff_follow() {
    local word option flag=''
    offers=$first
    for word in "${typed[@]}"; do
        if [[ $flag ]]; then
            [[ $flag == --config=* ]] && config=$word
            flag=''
        elif [[ $word == -- ]]; then
            offers=@files options=()
            return
        elif [[ $word == -* ]]; then
            for option in "${options[@]}"; do [[ $option == "$word="* ]] && flag=$option; done
        else
            offers=$later
        fi
    done
    [[ ! $flag ]] || offers=${flag#*=} options=()
}

_sweepdiff() {
    local program=$1 word=$2 typed=() commands=() archs='' options=() first='' later='' offers config=''
    COMPREPLY=()
    _sweepdiff_commands
    _sweepdiff_words || return 0
    if [[ ${typed[*]} == help ]]; then
        _sweepdiff_offer "$word" "${commands[*]}"
        return
    elif ((${#typed[@]} == 0)) && [[ $word != -* ]]; then
        _sweepdiff_offer "$word" "${commands[*]} help $archs"
        return
    elif [[ ${typed[0]:--} == -* || " $archs " == *" ${typed[0]} "* ]]; then
        _sweepdiff_grammar compare
        ((${#typed[@]})) || options+=(--version)
    else
        _sweepdiff_grammar "${typed[0]}"
        typed=("${typed[@]:1}")
    fi
    _sweepdiff_follow
    if ((${#options[@]})) && [[ $word == -* || ! $offers ]]; then offers=${options[*]%%=*}; fi
    _sweepdiff_offer "$word" "$offers"
}

complete -F _sweepdiff sweepdiff
