"""The models that RSGAN is compared with, one to a file. RSGAN imports none of them."""
