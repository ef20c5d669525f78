from vaultdream.cli import main

main()
