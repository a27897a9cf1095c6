#compdef sandgate
# Completion of Sandgate's commands in zsh.

_sandgate() {
    local line result=1
    local -a lines offers
    lines=(${(f)"$(${(Q)words[1]/#\~/$HOME} complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
    if [[ $lines[1] == :command* ]]; then
        compset -n $(( ${lines[1]#* } + 1 ))
        _normal
        return
    fi

    compset -P 1 '--[^=]#='
    for line in $lines; do
        case $line in
        :files) _files && result=0 ;;
        :folders) _files -/ && result=0 ;;
        *) offers+=("${${line%$'\t'}/$'\t'/:}") ;;
        esac
    done
    _describe sandgate offers || return result
}

# Loaded from a folder of functions, it completes; sourced, it registers.
if [[ $funcstack[1] == _sandgate ]]; then _sandgate "$@"; else compdef _sandgate sandgate; fi
