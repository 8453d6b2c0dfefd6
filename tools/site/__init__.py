"""What MkDocs needs to build the site: see mkdocs.yml."""
