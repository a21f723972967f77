package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/base/dircache"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/bucket"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/view/server"
)

func serveCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [DIR]",
		Short: "Serve live pages, a JSON API and Prometheus metrics",
		Long: `Serve the jobs in DIR and below it: a list with totals, a live page for each, a
JSON API, and /metrics for Prometheus. DIR is --dir by default. The URL is printed.

The server writes nothing, and reads nothing outside DIR. Every request needs the
token, as ?token= or as a bearer token. The token shows every job in DIR, whoever
ran it. The server listens on loopback; reach it with ssh -L, or through a reverse
proxy. It listens on another address only with --tls-cert and --tls-key.`,
		Example: `  jobsum serve /scratch/me/telemetry
  jobsum serve --listen 127.0.0.1:9477 --token-file ~/.jobsum-token
  jobsum serve --listen 9477 --base-url https://portal.example.org/jobmon
  jobsum serve --listen 0.0.0.0:9477 --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := cmd.Flags()
	listen := flags.String("listen", "127.0.0.1:0", "listen on `ADDR`, which is loopback unless there is TLS; port 0 is any that is free")
	tokenFile := flags.String("token-file", "", "take the token from `FILE` (default a new one)")
	certFile := flags.String("tls-cert", "", "serve HTTPS with the PEM certificates in `FILE`, the server's first")
	keyFile := flags.String("tls-key", "", "take the certificate's PEM key from `FILE`")
	baseURL := flags.String("base-url", "/", "be reached through a reverse proxy at `URL`, or under that path")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		hasTLS := flags.Changed("tls-cert")
		if hasTLS != flags.Changed("tls-key") {
			return errors.New("give both --tls-cert and --tls-key")
		}
		address, err := server.ParseAddress(*listen, hasTLS)
		if err != nil {
			return fmt.Errorf("--listen %s: %w", *listen, err)
		}
		config := server.Config{Settings: source.settings, Note: func(err error) { cli.Note(cmd, "%v", err) }}
		if config.BaseURL, err = server.ParseBaseURL(*baseURL); err != nil {
			return fmt.Errorf("--base-url %s: %w", *baseURL, err)
		}
		if hasTLS {
			certificate, err := tls.LoadX509KeyPair(*certFile, *keyFile)
			if config.Certificate = &certificate; err != nil {
				return cli.Failed(fmt.Errorf("--tls-cert %s, --tls-key %s: %w; they must be a pair in PEM, with no passphrase", *certFile, *keyFile, err))
			}
		}
		if config.Token, err = tokenFrom(cmd, *tokenFile); err != nil {
			return cli.Failed(err)
		}
		return cli.Failed(serve(cmd, append(args, locate.Top(source.dir, source.user))[0], address, config))
	}
	return cmd
}

func tokenFrom(cmd *cobra.Command, path string) (string, error) {
	if !cmd.Flags().Changed("token-file") {
		return server.NewToken(), nil
	}
	token, exposed, err := server.ReadToken(path)
	if err != nil {
		return "", fmt.Errorf("%w; make a token's file with (umask 077; openssl rand -hex 16 >FILE)", err)
	}
	if exposed {
		cli.Note(cmd, "every user can read the token; run chmod o-r %s", human.ShellWord(path))
	}
	return token, nil
}

func serve(cmd *cobra.Command, dir, address string, config server.Config) (err error) {
	if config.Dir, err = folderToServe(dir); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another port with --listen, or 0 for any", err)
	}
	s := server.New(config)
	cli.Note(cmd, "serving %s until interrupted, on %s; the token shows every job in it", config.Dir.Path(), listener.Addr())
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), s.URL(listener.Addr())); err != nil {
		return err
	}
	return s.Serve(ctx, listener, cmd.ErrOrStderr())
}

// folderToServe stays open for the life of the process.
func folderToServe(dir string) (folder locate.Folder, err error) {
	if bucket.Is(dir) {
		return locate.At(dir), checkDir(dir)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return folder, err
	}
	dircache.Refresh(dir)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return folder, fmt.Errorf("%w; name the directory that holds the jobs", logfile.FileError(dir, err))
	}
	return locate.Confined(root), nil
}
