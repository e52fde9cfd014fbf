"""Facts about SoCs, dtypes and formats, loaded from `data/` and extended by settings and by the repository."""
