"""What ST-DBSCAN and ST-OPTICS share: who is whose neighbour, and searches that never list all such pairs."""
