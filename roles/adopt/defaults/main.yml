---
# adopt_dir:
adopt_without_access: false
