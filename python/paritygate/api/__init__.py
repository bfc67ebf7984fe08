"""The public `Gate`, which joins the folders below it. Private."""
