"""The clustering methods, on numpy and scipy alone. Arrays go in and a frozen dataclass comes out."""
