- id: xrm-validate
  name: xrm validate
  description: Check XRM documents for structure, keys and contradictory figures.
  entry: xrm validate
  language: python
  files: \.xrm(\.gz)?$
  require_serial: true
