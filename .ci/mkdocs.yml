# The manual as a site: `mkdocs build -f .ci/mkdocs.yml` writes build/site. The menu comes from docs/index.md.
site_name: xrm
docs_dir: ../docs
site_dir: ../build/site
use_directory_urls: false  # so that the site also opens from a folder
strict: true
theme:
  name: mkdocs
  highlightjs: false  # which would load from another site
hooks: [site_hooks.py]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
