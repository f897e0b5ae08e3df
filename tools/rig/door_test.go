//go:build rig

package rig

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	relayLine, zeroLine, oneLine = 17, 5, 6
	pulseSeconds                 = 4
)

// The camera is a command that shows the visitor while /srv/visitor exists.
const doorSettings = `
faces.cropped = true
camera.command = ["sh", "-c", "while :; do for f in 0 1; do [ -e /srv/visitor ] && cat /srv/face$f.mjpeg || cat /srv/dark.mjpeg; sleep 0.2; done; done"]
unlock = {allow = [2], face_alone = true, pause = "2s"}
relay = {pin = "GPIO17", pulse = "4s"}
`

func relayIs(level int) string {
	return fmt.Sprintf("grep -q %d /sys/bus/gpio/devices/gpiochip0/sim_gpio%d/value", level, relayLine)
}

func TestTheRelayUnderTheService(t *testing.T) {
	b := newBox(t)
	b.put("face0.mjpeg", "face1.mjpeg", "dark.mjpeg")
	b.edges()
	b.flash("crops.glm", doorSettings)
	if said := b.run("systemd-analyze verify /etc/systemd/system/glimpse.service 2>&1"); said != "" {
		t.Error(said)
	}
	b.run("systemctl reload glimpse; sleep 1; systemctl restart glimpse; systemctl stop glimpse; systemctl start glimpse")
	if edges := b.edges(); len(edges) > 0 {
		t.Fatalf("lines moved with nobody there: %v", edges)
	}

	// Starting again would release the relay too, and hide a fault.
	b.run(`mkdir /run/systemd/system/glimpse.service.d; printf '[Service]\nRestart=no\n' >/run/systemd/system/glimpse.service.d/once.conf
		systemctl daemon-reload; touch visitor`)
	for signal, result := range map[string]string{"KILL": "signal", "STOP": "watchdog", "TERM": "success"} {
		b.run("systemctl start glimpse")
		b.await(relayIs(1) + "; kill -" + signal + " $(systemctl show -P MainPID glimpse)")
		b.await("systemctl show -P ActiveState glimpse | grep -qx 'failed\\|inactive'")
		b.run(relayIs(0))
		expect(t, b.run("systemctl show -P Result glimpse"), result)
	}

	// The clock jumps in mid-pulse, and the door still opens again afterwards.
	b.edges()
	b.run("systemctl start glimpse")
	for _, jump := range []string{"1 year ago", "2 years"} {
		b.await(relayIs(1) + "; date -s '" + jump + "'")
		b.await(relayIs(0))
	}
	b.run("systemctl stop glimpse")
	edges := b.edges()
	for pulse := range slices.Chunk(edges[:4], 2) {
		if length := pulse[1].seconds - pulse[0].seconds; length < pulseSeconds || length > pulseSeconds+1 {
			t.Errorf("a pulse lasted %.3f s: %v", length, edges)
		}
	}

	// Without the service, the line does stay on, so the above could have failed.
	b.run("setsid -f glimpse run --config /etc/glimpse/glimpse.toml --model /etc/glimpse/site.glm >/dev/null 2>&1")
	b.await(relayIs(1) + "; kill -KILL $(pidof glimpse)")
	b.await("! pidof glimpse")
	b.run(relayIs(1) + "; glimpse release --config /etc/glimpse/glimpse.toml; " + relayIs(0))

	if journal := b.run("journalctl -q"); strings.Contains(journal, named()) {
		t.Errorf("the journal tells who passed:\n%s", journal)
	}

	b.run("sync")
	b.cutPower()
	b.boot("ro")
	b.run("test ! -w /etc")
	b.await(relayIs(1))
}

func TestAPanelReadsEachWiegandFormat(t *testing.T) {
	b := newBox(t)
	b.put(built("amd64", "glimpse"), "crops.glm", "face0.mjpeg")
	b.edges()
	for _, format := range []struct{ bits, facility, cardBits int }{{26, 201, 16}, {34, 40001, 16}, {37, 50003, 19}} {
		expect(t, b.run(fmt.Sprintf(`printf 'faces.cropped = true\nunlock = {allow = [2], face_alone = true}\nwiegand = {d0 = "GPIO5", d1 = "GPIO6", bits = %d, facility = %d}' >panel.toml
			./glimpse run --config panel.toml --model crops.glm --source face0.mjpeg`, format.bits, format.facility)), named())
		bits, widths := listen(t, b.edges())
		if len(bits) != format.bits {
			t.Fatalf("%d bits came as %s", format.bits, bits)
		}
		half := (format.bits + 1) / 2
		if strings.Count(bits[:half], "1")%2 != 0 || strings.Count(bits[format.bits-half:], "1")%2 != 1 {
			t.Errorf("%s has the wrong parity", bits)
		}
		if data, _ := strconv.ParseInt(bits[1:format.bits-1], 2, 64); data != int64(format.facility)<<format.cardBits|visitorCard {
			t.Errorf("%s is not facility %d, card %d", bits, format.facility, visitorCard)
		}
		t.Logf("%d bits, in pulses of %.0f to %.0f µs under emulation", format.bits, slices.Min(widths)*1e6, slices.Max(widths)*1e6)
	}
}

// listen reads bits as a panel does: one line at a time dips low.
func listen(t *testing.T, edges []edge) (bits string, widths []float64) {
	for pulse := range slices.Chunk(edges, 2) {
		down, up := pulse[0], pulse[len(pulse)-1]
		bit, known := map[int]string{zeroLine: "0", oneLine: "1"}[down.line]
		if !known || up.line != down.line || down.level != 0 || up.level != 1 {
			t.Fatalf("%v is no pulse", pulse)
		}
		bits, widths = bits+bit, append(widths, up.seconds-down.seconds)
	}
	return bits, widths
}
