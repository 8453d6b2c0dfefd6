site_name: eagerops
site_description: Run any ONNX op as an ordinary call, and glue ONNX models together
site_dir: build/site
use_directory_urls: false
strict: true
hooks:
  - tools/site/hooks.py

extra_css:
  - style.css

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

# The hooks add index.md, which is the README, style.css, and the folders reference/, javadoc/ and source/.
not_in_nav: /source/
nav:
  - Overview: index.md
  - Tutorial: tutorial.md
  - Guide:
      - Writing glue:
          - arrays.md
          - numpy.md
          - habits.md
          - linalg.md
          - ops.md
      - Running it:
          - models.md
          - devices.md
          - fusion.md
          - control-flow.md
          - export.md
      - Generating tokens:
          - generation.md
          - text.md
          - speculation.md
          - whisper.md
          - batching.md
      - Java:
          - java.md
          - java-arrays.md
          - java-export.md
          - java-generation.md
          - java-onnxruntime.md
          - java-deployment.md
      - The project:
          - performance.md
          - development.md
  - Python reference:
      - reference/eagerops.md
      - reference/tensor.md
      - reference/array-functions.md
      - reference/fft.md
      - reference/linalg.md
      - reference/random.md
      - reference/generation.md
      - reference/ops.md
      - reference/ops.ml.md
      - reference/numpy.md
      - reference/numpy.fft.md
      - reference/numpy.linalg.md
      - reference/numpy.random.md
      - reference/numpy.lib.stride_tricks.md
      - reference/backend.md
      - reference/java.md
  - Java reference: javadoc/index.html

theme:
  name: material
  font: false
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - search.highlight
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      primary: blue grey
    - media: "(prefers-color-scheme: dark)"
      primary: blue grey
      scheme: slate

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.magiclink
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search:
      separator: '[\s\-,:!=\[\]()"`/]+|\.(?!\d)'
  - mkdocstrings:
      handlers:
        python:
          options:
            annotations_path: source
            docstring_section_style: list
            extensions: [tools.site.docstrings]
            filters: ["!^_", "^__(init|call)__$"]
            group_by_category: false
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_if_no_docstring: true
            show_signature_annotations: true
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
