# The private environment that `make lab` and `make test` create in ./.env.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - jupyterlab>=4.6,<5
  - jupyterlab_widgets>=3,<4
  - libopenblas
  # Handouts and marking
  - nbgrader
  - pandoc
  # The static site. The extension relies on how this release routes messages.
  - jupyterlite-core=0.7.4
  - libdeflate
  - nodejs>=22
  # Oracles and peers, on the same OpenBLAS
  - libblas=*=*openblas
  - numpy>=2
  - scipy
  - ipykernel
  - psutil
  # Tests
  - jupyter_console
  - jupyter_kernel_test
  - nbclient
  - nbconvert-core
  - notebook
  - pexpect
  - playwright-python
  - poppler
  - pytest
  # Linters, pinned so that a new rule cannot fail old code
  - golangci-lint=2.12
  - mypy=1.20
  - ruff=0.16
  - shellcheck=0.11
