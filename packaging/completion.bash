# Bash completion for ftrace. Commands, options and their choices come from its own --help.
# shellcheck shell=bash

_ftrace_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

_ftrace() {
    local program=${1/#\~\//$HOME/} word=$2 previous=$3 help value i
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        help=$("$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
        _ftrace_offer -W "$help --help --version" -- "$word"
        return
    fi

    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[1]} == record && ${COMP_WORDS[i]} == -- ]] || continue
        if declare -F _command_offset >/dev/null; then
            _command_offset $((i + 1))
        elif ((COMP_CWORD == i + 1)); then
            _ftrace_offer -c -- "$word"
        fi
        return
    done

    # One line for each option: its names, and then the value that it takes, if any.
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
        sed -nE 's/^ {2,6}((-[a-zA-Z], )?--[a-z-]+( [^ ]+)?).*/\1/p' | tr -d ,)
    if [[ $previous == = ]]; then # bash splits --format=json into three words
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    value=$(awk -v name="$previous" '($1 == name || $2 == name) && $NF !~ /^-/ { print $NF }' \
        <<<"$help")
    if [[ $previous == -* && $value == *[a-z]* ]]; then
        _ftrace_offer -W "${value//|/ }" -- "$word"
    elif [[ $word == -* ]]; then
        _ftrace_offer -W "$(grep -oE -- '--[a-z-]+' <<<"$help") --help" -- "$word"
    fi
}

complete -o default -F _ftrace ftrace
