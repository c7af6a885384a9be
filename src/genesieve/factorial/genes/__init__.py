"""Tests of single genes, calibrated on shuffles: what `rule="fdr"` selects by."""
