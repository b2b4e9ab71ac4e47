"""SepConv++ (Niklaus, Mai and Wang, WACV 2021). Layers have the names that they have in the authors' checkpoint."""
