DROP TABLE catalogs, probes, crawls, versions, agents;
DROP SEQUENCE tickets, agent_seq;
