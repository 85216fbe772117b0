"""The housefit engine: releases, grades and returns Jupyter assignments."""
