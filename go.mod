module github.com/jobmon/jobmon

go 1.26.0

require (
	github.com/containerd/cgroups/v3 v3.1.3
	github.com/goccy/go-json v0.12.0
	github.com/klauspost/compress v1.20.5
	github.com/spf13/cobra v1.10.2
	github.com/spf13/pflag v1.1.0
	golang.org/x/sys v0.50.0
)

require (
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/moby/sys/userns v0.1.0 // indirect
)
