package console

import (
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

type grantsPage struct {
	Grants      []grant
	Pages       pages
	MayWithdraw bool
}

type grant struct {
	api.Grant
	Device api.Device
	Asker  api.Asker
	Lines  []line
}

func (c *Console) grants(v visit) (page, error) {
	grants, err := c.config.Queries.Access.Grants(v.Context(), v.who, "", v.paging())
	if err != nil {
		return page{}, err
	}
	body := grantsPage{MayWithdraw: v.May(access.Decide)}
	devices := c.directory(v)
	for _, g := range grants.Items {
		device, err := devices.find(g.DeviceID)
		if err != nil {
			return page{}, err
		}
		body.Grants = append(body.Grants, grant{g, device, api.Asker{Role: g.Role, Agent: g.Agent, Name: g.AgentName}, linesOf("", g.Command)})
	}
	body.Pages, err = pagesOf(v, grants)
	return page{template: "grants", Title: "Remembered answers", Body: body}, err
}

func (c *Console) withdraw(v visit) (string, error) {
	return "Withdrawn. Such calls will ask again.", c.config.Commands.Grants.Withdraw(v.Context(), v.who, v.PathValue("id"))
}
