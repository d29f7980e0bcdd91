"""The pages. Each has a `page(screen)`, which lays out the work as it now stands."""
