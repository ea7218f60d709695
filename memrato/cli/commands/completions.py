import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completions(context: click.Context, shell: str) -> None:
    """Print the script that gives your shell tab completion.

    \b
    Examples:
      memrato completions bash >> ~/.bashrc
      memrato completions zsh >> ~/.zshrc
      echo 'memrato completions fish | source' >> ~/.config/fish/config.fish
    """
    completion = get_completion_class(shell)
    assert completion
    if shell == "zsh":
        click.echo(
            "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }"
        )
    root = context.find_root().command
    click.echo(completion(root, {}, "memrato", "_MEMRATO_COMPLETE").source())
