from prcite_bot.faces.cli import main

main(prog_name="prcite")
