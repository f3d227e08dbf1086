# shellcheck shell=bash
# The words come from the program's own help and lists.

_cornercase_targets() {
    local folders=() i
    for ((i = 2; i < COMP_CWORD - 1; i++)); do
        if [ "${COMP_WORDS[i]}" = --target-path ]; then folders+=("${COMP_WORDS[@]:i:2}"); fi
    done
    "$program" targets "${folders[@]}" | awk 'NR > 1 { print $1 }'
}

# Without the line's --driver-path: loading a driver runs its code, which a Tab must not do.
_cornercase_drivers() {
    "$program" drivers | awk '{ print $1 }'
}

_cornercase_words() {
    local command=${COMP_WORDS[1]} help
    if [ "$COMP_CWORD" = 1 ] || [ "$command,$COMP_CWORD" = help,2 ]; then
        "$program" --help | awk '/^  [a-z]/ { print $1 }'
        [[ $word != -* ]] || echo --help --version
        return
    fi
    help=$("$program" "$command" --help)
    case $command,$previous,$word in
    *,*,-*) awk '/^  --/ { print $1 } END { print "--help" }' <<<"$help" ;;
    *,--target,*) _cornercase_targets ;;
    *,--driver,* | drivers,show,*) _cornercase_drivers ;;
    *,--fail-on,*) echo any new none ;;
    *,--effort,* | *,--kind,* | *,--provider,* | *,--variant,*)
        sed -nE "/^  $previous /{s/.*(  |: )//; s/\([^)]*\)|,| or / /g; p}" <<<"$help"
        ;;
    *,--*,*)
        # After an option that takes no value comes an operand.
        if grep -qE -- "^  $previous  " <<<"$help"; then _cornercase_operands; fi
        ;;
    *) _cornercase_operands ;;
    esac
}

_cornercase_operands() {
    case $command,$previous in
    targets,new) ;;
    targets,targets | drivers,drivers) awk '/^  [a-z]/ { print $1 }' <<<"$help" ;;
    targets,*) _cornercase_targets ;;
    run,* | explore,* | send,*) _cornercase_drivers | grep -vx exec ;;
    esac
}

_cornercase() {
    local program=$1 word=$2 previous=$3
    mapfile -t COMPREPLY < <(compgen -W "$(_cornercase_words 2>/dev/null)" -- "$word")
}
complete -o default -F _cornercase cornercase
