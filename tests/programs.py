"""Which of the other languages can be run here."""

import shutil
import subprocess

NEEDS = {"node": "node", "octave": "octave", "Rscript": "R with jsonlite"}


def is_missing(program):
    if not shutil.which(program):
        return True
    return program == "Rscript" and subprocess.run([program, "-e", "library(jsonlite)"], capture_output=True).returncode
