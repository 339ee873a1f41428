package proc

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

const defaultPath = ""

// group is a job object. The system kills its processes when its last handle closes, however this process ends.
type group struct{ job windows.Handle }

func startInGroup(cmd *exec.Cmd) (*group, error) {
	// The child starts suspended, so that it is in the job before it can start another process.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP}
	if extension := strings.ToLower(filepath.Ext(cmd.Path)); extension == ".cmd" || extension == ".bat" {
		if err := throughInterpreter(cmd); err != nil {
			return nil, err
		}
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &group{job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		if err = g.adopt(cmd.Process.Pid); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}

// adopt puts a suspended process in the job and lets it run.
func (g *group) adopt(pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process)
	if err := windows.AssignProcessToJobObject(g.job, process); err != nil {
		return err
	}
	// os/exec does not keep the thread handle that ResumeThread needs.
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// throughInterpreter runs a batch file such as npx.cmd with its arguments quoted by cmd.exe's rules, which differ from
// those that os/exec follows: there, an & in an argument would start a second command.
func throughInterpreter(cmd *exec.Cmd) error {
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	words := append([]string{cmd.Path}, cmd.Args[1:]...)
	// An empty slice of %cd% after each percent sign keeps cmd.exe from seeing a variable there.
	escape := strings.NewReplacer(`"`, `""`, "%", "%%cd:~,%")
	for i, word := range words {
		if strings.ContainsAny(word, "\r\n") {
			return errors.New("a batch file cannot be given an argument with a line break")
		}
		trailingSlashes := word[len(strings.TrimRight(word, `\`)):]
		if word == "" || strings.ContainsAny(word, " \t\"%&|<>^(),;=!") {
			words[i] = `"` + escape.Replace(word) + trailingSlashes + `"`
		}
	}
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr.CmdLine = `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`
	return nil
}

// terminate has no gentle form here: a console signal would not reach every process of the job.
func (g *group) terminate() { _ = windows.TerminateJobObject(g.job, 1) }

func (g *group) kill() { _ = windows.CloseHandle(g.job) }
