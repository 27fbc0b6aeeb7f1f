"""`python -m textclf_tui`, which is what `torchrun -m` needs."""

from textclf_tui.cli import main

main()
