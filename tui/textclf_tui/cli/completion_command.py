"""`completion`. click's own scripts mishandle `--option=value`, and put a space after a setting's `=`."""

import click
from click.shell_completion import BashComplete, add_completion_class

SCRIPTS = {
    "bash": r"""
_textclf_tui_completion() {
    local IFS=$'\n' kind value
    while IFS=, read -r kind value; do
        case $kind,$value in
            dir,*) compopt -o dirnames ;;
            file,*) compopt -o default ;;
            plain,*=) COMPREPLY+=("$value"); compopt -o nospace ;;
            plain,*) COMPREPLY+=("$value") ;;
        esac
    done < <(env COMP_WORDS="${COMP_WORDS[*]}" COMP_CWORD="$COMP_CWORD" \
        _TEXTCLF_TUI_COMPLETE=bash_complete "$1")
}
complete -F _textclf_tui_completion textclf-tui
""",
    "zsh": r"""
#compdef textclf-tui
_textclf_tui_completion() {
    local kind value about
    local -a replies names settings
    replies=(${(f)"$(COMP_WORDS="${words[*]}" COMP_CWORD=$((CURRENT - 1)) \
        _TEXTCLF_TUI_COMPLETE=zsh_complete textclf-tui)"})
    compset -P 1 '--*='
    for kind value about in $replies; do
        case $kind,$value in
            dir,*) _path_files -/ ;;
            file,*) _path_files -f ;;
            plain,*=) settings+=($value) ;;
            plain,*) names+=($value${${about:#_}:+:$about}) ;;
        esac
    done
    compadd -S '' -a settings
    _describe -V values names
    (( compstate[nmatches] ))
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _textclf_tui_completion
else
    compdef _textclf_tui_completion textclf-tui
fi
""",
    "fish": r"""
function _textclf_tui_completion
    set -l typed (commandline -ct)
    set -l option (string match -r -- '^--[^=]*=' "$typed")
    for reply in (env COMP_WORDS=(commandline -cp | string collect) COMP_CWORD="$typed" \
            _TEXTCLF_TUI_COMPLETE=fish_complete textclf-tui)
        set -l parts (string split -m 1 , -- $reply)
        if test $parts[1] = plain
            printf '%s\n' "$option$parts[2]"
        else
            complete -C "'' $typed"
        end
    end
end
complete --no-files --command textclf-tui --arguments '(_textclf_tui_completion)'
""",
}


@add_completion_class
class _Bash(BashComplete):
    def get_completion_args(self) -> tuple[list[str], str]:
        """Bash makes three words of `--model=cnn`."""
        words, incomplete = super().get_completion_args()
        return [word for word in words if word != "="], incomplete


@click.command(epilog="Example: textclf-tui completion bash >> ~/.bashrc")
@click.argument("shell", type=click.Choice(list(SCRIPTS)))
def completion(shell: str) -> None:
    """Print the script that gives a shell tab completion."""
    click.echo(SCRIPTS[shell].strip())
