from bnprep.cli.process import main

main()
