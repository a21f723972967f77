package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// account is the job's user.
type account struct {
	uid, gid int
	groups   []int
}

// lookUp runs id and getent, because a static program cannot see LDAP's users.
func lookUp(owner scheduler.Owner, env scheduler.Env) (a account, err error) {
	if owner.UID == nil {
		if owner.UID, err = firstNumber(env, "id", "-u", "--", owner.User); err != nil {
			return a, fmt.Errorf("cannot look up the user %q: %w", owner.User, err)
		}
	}
	a.uid = *owner.UID
	if owner.User == "" {
		owner.User = strconv.Itoa(a.uid)
	}
	// If this fails, the logger can only write in fewer directories.
	a.groups, _ = numbers(env, "id", "-G", "--", owner.User)
	switch {
	case owner.GID != nil:
	case owner.Group != "":
		if owner.GID, err = firstNumber(env, "getent", "group", "--", owner.Group); err != nil {
			return a, fmt.Errorf("cannot look up the group %q: %w", owner.Group, err)
		}
	case len(a.groups) > 0:
		owner.GID = &a.groups[0]
	default:
		return a, fmt.Errorf("cannot look up the group of the user %q", owner.User)
	}
	a.gid = *owner.GID
	if me := os.Geteuid(); me != 0 && me != a.uid {
		return a, fmt.Errorf("the job is user %d's, and only root can measure for another user", a.uid)
	}
	return a, nil
}

// numbers returns the numbers that a command prints; from a getent line, only the id.
func numbers(env scheduler.Env, argv ...string) ([]int, error) {
	text, err := env.Output(timeout.UserLookup, argv...)
	if fields := strings.Split(text, ":"); len(fields) > 2 {
		text = fields[2]
	}
	var all []int
	for word := range strings.FieldsSeq(text) {
		if n, err := strconv.Atoi(word); err == nil && n >= 0 {
			all = append(all, n)
		}
	}
	return all, err
}

func firstNumber(env scheduler.Env, argv ...string) (*int, error) {
	all, err := numbers(env, argv...)
	if err != nil || len(all) == 0 {
		return nil, cmp.Or(err, errors.New("not found"))
	}
	return &all[0], nil
}

// become gives up root permanently, in every thread. It does not start a new
// program, because the user could then trace that one, and so run code of their
// own outside their job's cgroup.
func (a account) become() error {
	if os.Geteuid() != 0 {
		return nil
	}
	for _, step := range []func() error{
		func() error { return syscall.Setgroups(a.groups) },
		func() error { return syscall.Setgid(a.gid) },
		func() error { return syscall.Setuid(a.uid) },
		func() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) },
	} {
		if err := step(); err != nil {
			return fmt.Errorf("cannot become user %d: %w", a.uid, err)
		}
	}
	if os.Getuid() != a.uid || os.Geteuid() != a.uid {
		return fmt.Errorf("cannot become user %d", a.uid) // -1 means "no change" to the kernel
	}
	return nil
}
