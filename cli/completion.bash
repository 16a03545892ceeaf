# Completion for bale. The commands and their options come from the program's help.

_bale() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices
    if [ "$COMP_CWORD" = 1 ]; then
        choices="$("$1" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p') --help --version"
    elif [ "$previous" = --codec ]; then
        choices=$("$1" convert --help | sed -n 's/,//g; s/^  --codec NAME//p')
    elif [ "$previous" = --favor ]; then
        choices="balance speed size"
    elif [[ $word == -* ]]; then
        choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    fi
    # shellcheck disable=SC2207
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}

complete -o default -F _bale bale
