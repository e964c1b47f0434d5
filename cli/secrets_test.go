package cli

import (
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/internal/simhost"
)

const plantedSecret = "q7Zk2Lw9Rt4Vb8Nm3Hc6" + "Jd1Fg5Ps0YaE9uKi"

func TestListWithASecretFailsThatLineWithoutRepeatingIt(t *testing.T) {
	w := newWorld(t)
	w.host("acme.test")
	list := tempFile(t, "list.txt", "https://acme.test/c?api_key="+plantedSecret+"\nacme.test\n")
	w.admin("register", list).exits(1, "fetch credentials", "acme.test").omits(plantedSecret)
	w.admin("register", list, "--json").exits(1, "fetch credentials").omits(plantedSecret)
}

func TestCheckRepeatsNoSecret(t *testing.T) {
	body := strings.Replace(string(simhost.Card("acme.test", "Tides")), "Tides", "Bearer "+plantedSecret, 1)
	execute(t, body, "check", "-").exits(0, "possible-credential").omits(plantedSecret)
	execute(t, body, "check", "-", "--json").exits(0, "possible-credential").omits(plantedSecret)
	execute(t, body[:len(body)-3], "check", "-").exits(1, "not-json").omits(plantedSecret)
	execute(t, "", "check", "https://acme.test/c?api_key="+plantedSecret).exits(2, "fetch credentials").omits(plantedSecret)
	execute(t, "", "check", "acme/c?api_key="+plantedSecret).exits(2).omits(plantedSecret)
}
