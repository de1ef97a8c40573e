#!/usr/bin/env bats
# Files as people, Windows and spreadsheets save them give the answer of the clean file.

load ../support/helpers

setup() {
    isolate
    cat >old.csv <<'EOF'
größe,scale,fast,marker,mean(L1_TO_L1)
1024,0.5,True,Übergabe,1000.25
16,1.5,False,INIT,300
EOF
    sed s/1000.25/1500.375/ old.csv >new.csv
}

# The file on stdin, as the current side, gives just what new.csv gives.
reads_as_new() {
    cat >messy.csv
    expect 1 sweepdiff diff old.csv messy.csv --json
    json '[.counts.compared, .counts.new, .counts.missing, .notes]' '[2,0,0,[]]'
    json '.points[] | [.marker, .run_type, .current, .delta_pct]' '["Übergabe","L1_TO_L1",1500.375,50]'
}

@test "a byte-order mark changes nothing, even before a quote" {
    printf '\357\273\277' | cat - new.csv | reads_as_new
    printf '\357\273\277' | cat - <(sed 's/[^,]*/"&"/g' new.csv) | reads_as_new
}

@test "any line end changes nothing" {
    sed 's/$/\r/' new.csv | reads_as_new
    tr '\n' '\r' <new.csv | reads_as_new
    head -c -1 new.csv | reads_as_new
}

@test "UTF-16 and Latin-1 match UTF-8" {
    local encoding
    for encoding in UTF-16 UTF-16LE UTF-16BE LATIN1; do
        sed 's/$/\r/' new.csv | iconv -f UTF-8 -t "$encoding" | reads_as_new
    done
}

@test "semicolons and tabs change nothing" {
    tr , ';' <new.csv | reads_as_new
    tr , '\t' <new.csv | reads_as_new
    { echo 'sep=;' && tr , ';' <new.csv; } | reads_as_new
}

@test "decimal commas and thousands separators change nothing" {
    tr ',.' ';,' <new.csv | reads_as_new
    tr ',.' ';,' <new.csv | sed 's/1500/1.500/; s/1024/1.024/' | reads_as_new
    tr ',.' '\t,' <new.csv | sed 's/1500/1 500/; s/1024/1 024/' | reads_as_new
    sed 's/1500.375/"1,500.375"/; s/1024/"1,024"/' new.csv | reads_as_new
}

@test "padding, blank rows and titles change nothing" {
    sed 's/,/ ,  /g; s/^/ /; s/$/ /' new.csv | reads_as_new
    sed 's/[^,]*/ " &" /g' new.csv | reads_as_new
    sed 's/$/\n\n,,,,\n  /' new.csv | reads_as_new
    printf 'Nightly "run, 3 March\n,,,,\n' | cat - new.csv | reads_as_new
    sed 's/$/,,/' new.csv | reads_as_new
}

@test "letter case in the header and in TRUE changes nothing" {
    sed '1s/.*/GRÖßE,Scale,FAST,Marker,Mean(l1_to_l1)/; s/True/TRUE/; s/False/false/' new.csv | reads_as_new
}

@test "names in any script reach the report as they are" {
    printf 'имя,name,时间 (ms)\nданные,排序🚀,10\n' >old.csv
    printf 'ИМЯ,name,时间 (ms)\nданные,排序🚀,20\n' | iconv -f UTF-8 -t UTF-16 >new.csv
    expect 1 sweepdiff diff old.csv new.csv --metric 时间 --json
    json '.points[] | [.marker, .run_type, .configuration]' '["排序🚀","时间",{"ИМЯ":"данные"}]'
}

@test "JSON and Go text that PowerShell redirected are read" {
    echo '{"results": [{"command": "ö", "median": 1, "exit_codes": [0]}]}' >json
    printf 'goos: windows\nBenchmarkÖ-2\t1\t5 ns/op\nPASS\n' >go
    local file
    for file in json go; do
        sed 's/$/\r/' "$file" | iconv -f UTF-8 -t UTF-16 >saved
        expect 0 sweepdiff diff "$file" saved --json
        json '[.counts.compared, .counts.new]' '[1,0]'
    done
}

@test "a number with two readings is an error that names file, line and cause" {
    printf 'marker;mean(X)\na;999\nb;1.234\n' >messy.csv
    expect 2 sweepdiff diff old.csv messy.csv
    stderr_has "'messy.csv'" "line 3" "'1.234'" "decimals or thousands"
}

@test "a decimal comma without quotes is a ragged row, not another number" {
    sed s/1500.375/1500,375/ new.csv >messy.csv
    expect 2 sweepdiff diff old.csv messy.csv
    stderr_has "line 2 has 6 cells" "decimal comma"
}

@test "a file that is not text is refused with what it is" {
    gzip -c new.csv >messy.csv
    expect 2 sweepdiff diff old.csv messy.csv
    stderr_has "compressed"
    head -c 64 /dev/zero | cat new.csv - >messy.csv
    expect 2 sweepdiff diff old.csv messy.csv
    stderr_has "NUL bytes"
    iconv -f UTF-8 -t UTF-16 new.csv | head -c -3 >messy.csv
    expect 2 sweepdiff diff old.csv messy.csv
    stderr_has "cut off"
}
