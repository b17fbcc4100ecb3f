package host

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/registry/plugins"
)

// Devices lists the GPUs that this process may hand out, as CUDA_VISIBLE_DEVICES names them.
func Devices() (devices []string) {
	list, set := os.LookupEnv(plugins.DevicesVariable)
	if !set {
		list = installedDevices()
	}
	for _, device := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", \r\n", r) }) {
		if device == "-1" || device == "NoDevFiles" { // how users and Slurm say "no more"
			break
		}
		if !slices.Contains(devices, device) {
			devices = append(devices, device)
		}
	}
	return devices
}

// installedDevices gives identifiers, since nvidia-smi and CUDA may number the devices differently.
var installedDevices = sync.OnceValue(func() string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	list, err := exec.CommandContext(ctx, "nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader").Output()
	if err != nil {
		return ""
	}
	return string(list)
})

// CheckDevices refuses a command that asks for more GPUs than this machine has.
func CheckDevices(command plugins.Command) error {
	if command.GPUs == 0 || command.GPUs <= len(Devices()) {
		return nil
	}
	return problem.New("its step asks for %s, and this machine has %d; name them in %s, "+
		"lower `resources.gpus`, or use --executor slurm",
		text.Count(command.GPUs, "GPU"), len(Devices()), plugins.DevicesVariable)
}

// takeDevices gives a call the GPUs that its command asks for. One that can do without gets none if none are free.
func (p *Processes) takeDevices(ctx context.Context, command plugins.Command, needed bool) ([]string, error) {
	count := command.GPUs
	if count == 0 || !needed && !p.freeDevices().TryAcquire(int64(count)) {
		return nil, nil
	}
	if needed {
		if err := CheckDevices(command); err != nil {
			return nil, err
		}
		if err := p.freeDevices().Acquire(ctx, int64(count)); err != nil {
			return nil, err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	devices := p.chooseDevices(command)
	p.busy = append(p.busy, devices...)
	return devices, nil
}

// chooseDevices prefers those on which a process of the command waits, and then those on which none does.
func (p *Processes) chooseDevices(command plugins.Command) []string {
	isBusy := func(device string) bool { return slices.Contains(p.busy, device) }
	var occupied []string
	for _, proc := range slices.Backward(p.idle) {
		own := proc.child.devices
		if own != nil && proc.command.Key() == command.Key() && !slices.ContainsFunc(own, isBusy) {
			return own
		}
		occupied = append(occupied, own...)
	}
	free := slices.DeleteFunc(Devices(), isBusy)
	slices.SortStableFunc(free, func(a, b string) int { return slices.Index(occupied, a) - slices.Index(occupied, b) })
	return free[:command.GPUs]
}

func (p *Processes) returnDevices(devices []string) {
	if devices == nil {
		return
	}
	p.mu.Lock()
	p.busy = slices.DeleteFunc(p.busy, func(device string) bool { return slices.Contains(devices, device) })
	p.mu.Unlock()
	p.freeDevices().Release(int64(len(devices)))
}

// stopIdleOn stops the idle processes on some devices, as they may still hold their memory.
func (p *Processes) stopIdleOn(devices []string) {
	p.stopIdle(func(proc *process) bool {
		return slices.ContainsFunc(proc.child.devices, func(d string) bool { return slices.Contains(devices, d) })
	})
}
