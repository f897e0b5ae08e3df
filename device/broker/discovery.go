package broker

import (
	"encoding/json"
	"fmt"
)

// entities holds Home Assistant's discovery payloads, by topic.
type entities map[string][]byte

type entity struct {
	Name              string   `json:"name"`
	UniqueID          string   `json:"unique_id"`
	StateTopic        string   `json:"state_topic"`
	AvailabilityTopic string   `json:"availability_topic"`
	EventTypes        []string `json:"event_types,omitempty"`
	ValueTemplate     string   `json:"value_template,omitempty"`
	DeviceClass       string   `json:"device_class,omitempty"`
	Device            device   `json:"device"`
}

type device struct {
	Identifiers []string `json:"identifiers"`
	Name        string   `json:"name"`
	Model       string   `json:"model"`
	Version     string   `json:"sw_version,omitempty"`
}

// Announce tells Home Assistant of the box, and of one event entity for each name, by the
// "id" that its events carry. Entities announced before, by any run, and absent now are removed.
func (c *Client) Announce(eventTypes []string, names map[uint32]string) error {
	if c.config.Discovery == "" {
		return nil
	}
	node := "glimpse_" + c.id
	all := entities{}
	var err error
	add := func(component, object string, e entity) {
		e.UniqueID, e.AvailabilityTopic = node+"_"+object, c.Topic(availability)
		e.Device = device{Identifiers: []string{node}, Name: c.config.Device, Model: "glimpse", Version: c.config.Version}
		if err == nil {
			all[c.discoveryTopic(component, object)], err = json.Marshal(e)
		}
	}
	add("event", "visitor", entity{Name: "Visitor", StateTopic: c.Topic(Events), EventTypes: eventTypes})
	add("binary_sensor", "fault", entity{
		Name: "Fault", StateTopic: c.Topic(Status), DeviceClass: "problem",
		ValueTemplate: "{{ 'ON' if value_json.faults else 'OFF' }}",
	})
	for id, name := range names {
		// Home Assistant ignores a message that its template leaves empty.
		add("event", fmt.Sprint("person_", id), entity{
			Name: name, StateTopic: c.Topic(Events), EventTypes: eventTypes,
			ValueTemplate: fmt.Sprintf("{{ value if value_json.id == %d else '' }}", id),
		})
	}
	c.entities.Store(&all)
	notify(c.changed)
	return err
}

func (c *Client) discoveryTopic(component, object string) string {
	return fmt.Sprintf("%s/%s/glimpse_%s/%s/config", c.config.Discovery, component, c.id, object)
}

func (c *Client) birthTopic() string { return c.config.Discovery + "/status" }
