version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gochecknoglobals
    - gochecknoinits
    - gocritic
    - govet # CI has no other run of go vet
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    errcheck:
      # These are deferred on what was only read, or is being given up. Writers check theirs.
      exclude-functions:
        - (*os.File).Close
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (io.WriteCloser).Close
        - (io/fs.File).Close
        - syscall.Close
        - os.Remove
