"""The lecture's claims, proved of the code for every n, d and η < 1/2. spec/machine-proof.md says what is trusted."""
