"""What goes wrong when an object is applied over its previous version, or is no longer applied."""
