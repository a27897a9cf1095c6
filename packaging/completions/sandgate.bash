# shellcheck shell=bash
# Completion of Sandgate's commands in bash, with the helpers of bash-completion.

_sandgate() {
    # shellcheck disable=SC2034 # The helpers use them.
    local cur prev words cword split
    _init_completion -s -n : || return
    local typed=$cur word start
    [[ $split == true ]] && typed=$prev=$cur

    while IFS=$'\t' read -r word _; do
        case $word in
        :files) _filedir ;;
        :folders) _filedir -d ;;
        :command*) start=${word#* } ;;
        "$cur"*) COMPREPLY+=("$word") ;;
        esac
    done < <("${1/#\~/$HOME}" complete -- "${words[@]:1:cword-1}" "$typed" 2>/dev/null)
    [[ ${start-} ]] || return 0

    # Bash's own list of words is also split at = and :, so the command may come later there.
    word=${words[start]}
    while ((start < COMP_CWORD)) && [[ ${COMP_WORDS[start]} != "$word" ]]; do ((start++)); done
    _command_offset "$start"
}

complete -F _sandgate sandgate
