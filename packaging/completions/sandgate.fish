# Completion of Sandgate's commands in fish.

function __sandgate_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -l option (string match -r -- '^--[^=]*=' "$typed")
    set -l value (string replace -r -- '^--[^=]*=' '' "$typed")

    for line in ($program complete -- $words[2..] "$typed" 2>/dev/null)
        switch $line
            case :files
                printf '%s\n' "$option"(__fish_complete_path "$value")
            case :folders
                printf '%s\n' "$option"(__fish_complete_directories "$value")
            case ':command *'
                set -l start (math (string split ' ' $line)[2] + 1)
                complete -C (string join ' ' -- (string escape -- $words[$start..]) "$typed")
            case '*'
                printf '%s\n' "$option$line"
        end
    end
end

complete -c sandgate -f -a '(__sandgate_complete)'
