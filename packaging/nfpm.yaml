name: jobmon
arch: ${ARCH}
version: ${VERSION}
section: admin
maintainer: The jobmon maintainers
description: |
  Job telemetry for Slurm and PBS
  jobmon samples a batch job's cgroup on every node, and jobsum says what the
  job used. There is no daemon and no database.
homepage: https://github.com/jobmon/jobmon
contents:
  - src: usr/bin/*
    dst: /usr/bin/
  - src: usr/share/man/man1/*
    dst: /usr/share/man/man1/
  - src: usr/share/bash-completion/completions/*
    dst: /usr/share/bash-completion/completions/
  - src: usr/share/fish/vendor_completions.d/*
    dst: /usr/share/fish/vendor_completions.d/
  - src: usr/share/zsh/site-functions/*
    dst: /usr/share/zsh/site-functions/
    packager: rpm
  - src: usr/share/zsh/site-functions/*
    dst: /usr/share/zsh/vendor-completions/
    packager: deb
  - src: usr/lib/systemd/system/*
    dst: /usr/lib/systemd/system/
  - src: usr/share/jobmon
    dst: /usr/share/jobmon
    type: tree
  - src: usr/share/doc/jobmon
    dst: /usr/share/doc/jobmon
    type: tree
