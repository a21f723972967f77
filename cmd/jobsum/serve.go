package main

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/base/dircache"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/view/server"
)

func serveCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [DIR]",
		Short: "Serve live pages, a JSON API and Prometheus metrics",
		Long: `Serve the jobs in DIR and below it: a list, a live page for each, a JSON API, and
/metrics for Prometheus. DIR is --dir by default. The URL is printed.

The server listens on loopback only, writes nothing, and reads nothing outside
DIR. Every request needs the token, as ?token= or as a bearer token. Reach it
from another machine with ssh -L.`,
		Example: `  jobsum serve /scratch/me/telemetry
  jobsum serve --listen 127.0.0.1:9477 --token-file ~/.jobsum-token`,
		Args: cobra.MaximumNArgs(1),
	}
	listen := cmd.Flags().String("listen", "127.0.0.1:0", "listen on the loopback address `ADDR`; port 0 is any that is free")
	tokenFile := cmd.Flags().String("token-file", "", "take the token from `FILE` (default a new one)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		address, err := server.ParseAddress(*listen)
		if err != nil {
			return fmt.Errorf("--listen %s: %w", *listen, err)
		}
		config := server.Config{Settings: source.settings, Note: func(err error) { cli.Note(cmd, "%v", err) }}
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

func serve(cmd *cobra.Command, dir string, address netip.AddrPort, config server.Config) (err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	dircache.Refresh(dir)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("%w; name the directory that holds the jobs", logfile.FileError(dir, err))
	}
	defer func() { _ = root.Close() }() // it was only read
	config.Dir = locate.Confined(root)
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", address.String())
	if err != nil {
		return fmt.Errorf("%w; choose another port with --listen, or 0 for any", err)
	}
	s := server.New(config)
	cli.Note(cmd, "serving %s until interrupted", dir)
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), s.URL(listener.Addr())); err != nil {
		return err
	}
	return s.Serve(ctx, listener, cmd.ErrOrStderr())
}
