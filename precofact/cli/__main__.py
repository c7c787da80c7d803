from precofact.cli import main

main()
