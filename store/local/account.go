//go:build unix

package local

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// account is who runs Postgres. The zero value is this process's own user.
type account struct {
	name       string
	credential *syscall.Credential
}

// accountFor finds a stand-in for root, which Postgres refuses: the owner of the data, else postgres, else nobody.
func accountFor(clusterDir string) (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	if info, err := os.Stat(clusterDir); err == nil {
		owner := info.Sys().(*syscall.Stat_t)
		if owner.Uid == 0 {
			return account{}, fmt.Errorf("%s belongs to root, and Postgres does not run as root. "+
				"Give it to the account postgres or nobody with chown -R", clusterDir)
		}
		return account{fmt.Sprint(owner.Uid), &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}, nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		// The ids of nobody are negative on macOS.
		uid, uidErr := strconv.ParseInt(found.Uid, 10, 64)
		gid, gidErr := strconv.ParseInt(found.Gid, 10, 64)
		if uidErr == nil && gidErr == nil {
			return account{name, &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, nil
		}
	}
	return account{}, errors.New("there is no account named postgres or nobody to run Postgres, which refuses root. " +
		"Run agentdex as an ordinary user, or use --database-url")
}

// adopt makes cmd run as the account, in a session of its own.
func (a account) adopt(cmd *exec.Cmd) {
	cmd.Dir = "/"
	cmd.Env = childEnv()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: a.credential}
}

func (a account) own(path string) error {
	if a.credential == nil {
		return nil
	}
	if err := os.Lchown(path, int(a.credential.Uid), int(a.credential.Gid)); err != nil {
		return fmt.Errorf("give a folder to the account %s: %w. Run agentdex as an ordinary user, or use --database-url", a.name, err)
	}
	return nil
}

// canEnter tries it, because ACLs and security modules count as well as mode bits.
func (a account) canEnter(dir string) bool {
	if a.credential == nil {
		return true
	}
	cmd := exec.Command("/bin/sh", "-c", `cd "$1"`, "probe", dir)
	a.adopt(cmd)
	return cmd.Run() == nil
}
