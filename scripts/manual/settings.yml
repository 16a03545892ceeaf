# For Zensical. Paths are from build/, where a copy with the menu goes. Nothing is loaded from
# another host.
site_name: bale
docs_dir: manual
site_dir: site
use_directory_urls: false

theme:
  font: false
  features: [content.code.copy, navigation.footer, navigation.prune, search.highlight, toc.follow]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }
extra_css: [manual.css]
extra:
  polyfills: [iframe-worker.js] # the plugin `offline` fetches one unless this name is here

plugins:
  - search: { separator: '[\s\-,:=\[\]()"/._]+' }
  - offline
markdown_extensions:
  - attr_list
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }
