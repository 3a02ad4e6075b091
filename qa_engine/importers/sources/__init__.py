"""One module or package for each kind of source. `importers.registry` lists them."""
