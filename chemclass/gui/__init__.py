"""The graphical interface: layout and events, over `chemclass.study`."""
