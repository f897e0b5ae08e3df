package camera

import (
	"os/exec"
	"runtime"
	"syscall"
)

// tieToThisProcess makes sure that neither cmd nor its children stay behind, holding the camera.
// Call it before starting cmd, and its result after cmd has ended.
func tieToThisProcess(cmd *exec.Cmd) (untie func()) {
	runtime.LockOSThread() // Pdeathsig fires when the starting thread ends, not the process.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return func() {
		if cmd.Process != nil {
			_ = cmd.Cancel() // It fails when no children are left.
		}
		runtime.UnlockOSThread()
	}
}
