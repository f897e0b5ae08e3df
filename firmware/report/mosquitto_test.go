//go:build rig

package report

import (
	"strings"
	"testing"

	"glimpse/device/broker/brokertest"
	"glimpse/firmware/settings"
)

func TestNamesArriveAsTextOverMQTT(t *testing.T) {
	b, s := brokertest.New(t, ""), settings.Default()
	s.Name, s.MQTT.Broker = "door", b.URL()
	heard := b.Subscribe()
	r := New(&s, someModel, "", nil, nil)
	defer r.Close(t.Context())
	for _, name := range awkwardNames {
		r.Event(known(name), false)
		if got := heard.Next("glimpse/door/event"); nameIn(t, got) != name || !strings.Contains(got, `"event_type":"known","device":"door","seq":`) {
			t.Errorf("sent %q, got %q", name, got)
		}
	}
	r.Fault(map[string]string{"model": "cut short"})
	if got := heard.Next("glimpse/door/status"); !strings.Contains(got, someModel.Hash) || !strings.Contains(got, "cut short") {
		t.Errorf("got %q", got)
	}
}
