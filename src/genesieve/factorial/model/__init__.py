"""From a formula and a sample sheet to every gene's least-squares fit."""
