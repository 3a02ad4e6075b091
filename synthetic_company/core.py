"""The fixed core of Meridian Labs: the same for every seed and scale. All of it is invented."""

from .outline import Decision, Division, Person, Project, Team

_TEAMS = (
    Team(
        "Monetization",
        "Turns usage into invoices.",
        Person("Leila Marchetti", "Director of Engineering", "2019-09-02"),
        (Person("Dana Whitlock", "Product Manager", "2021-04-12"),),
    ),
    Team(
        "Core Infrastructure",
        "Runs the systems that every product stands on.",
        Person("Anders Okonkwo", "Director of Engineering", "2019-05-06"),
        # Two people share a first name, so that "Sam" is ambiguous for every seed.
        (Person("Sam Petrakis", "Staff Engineer", "2020-10-19"),),
    ),
    Team(
        "Insights",
        "Helps customers understand their own usage.",
        Person("Mei Thornton", "Engineering Manager", "2020-02-17"),
        (Person("Emeka Lindholm", "Product Manager", "2022-08-01"),),
    ),
    Team("Trust", "Keeps accounts and data safe.", Person("Rohan Delacroix", "Engineering Manager", "2020-06-08")),
    Team(
        "Mobile",
        "Builds the iOS and Android apps.",
        Person("Camille Nakagawa", "Engineering Manager", "2021-01-11"),
        (Person("Sam Ashworth", "Product Designer", "2023-03-06"),),
    ),
    Team(
        "Developer Tools",
        "Makes building and shipping quick.",
        Person("Tobias Oyelaran", "Engineering Manager", "2021-07-05"),
    ),
)

# fmt: off
_PROJECTS = (
    Project("Atlas", "ATL", "The billing system: plans, metering and invoices.", "active", "2024-06-03",
            "Monetization", ("pricing", "invoicing", "usage metering", "tax compliance"),
            ("Conduit", "Keystone"), owner="Dana Whitlock"),
    Project("Conduit", "CDT", "The event pipeline between services.", "active", "2023-05-15",
            "Core Infrastructure", ("Kafka", "PostgreSQL", "data retention", "RabbitMQ"),
            ("Foundry",), owner="Sam Petrakis"),
    # Beacon has no launch date on purpose: that is the kind of fact that only an agent's memory holds.
    Project("Beacon", "BCN", "Alerts that warn customers of unusual spending.", "planned", None,
            "Insights", ("anomaly detection", "ClickHouse", "notifications", "usage metering"),
            ("Atlas", "Prism"), owner="Emeka Lindholm"),
    Project("Keystone", "KST", "Sign-in, sessions and permissions.", "active", "2023-09-18",
            "Trust", ("authentication", "passkeys", "encryption", "audit logging"), ("Foundry",)),
    Project("Wayfarer", "WAY", "The customer app for phones.", "active", "2025-02-24",
            "Mobile", ("offline sync", "accessibility", "localization", "Flutter"), ("Atlas", "Keystone")),
    Project("Foundry", "FDY", "Builds, deploys and the clusters that they run on.", "active", "2022-11-07",
            "Developer Tools", ("Kubernetes", "Terraform", "continuous integration", "observability")),
    Project("Prism", "PRM", "Self-service usage reports.", "paused", "2025-10-06",
            "Insights", ("data modeling", "caching", "dashboards", "PostgreSQL"), ("Conduit", "Sundial")),
    Project("Sundial", "SUN", "The first scheduler for nightly jobs.", "retired", "2021-03-01",
            None, ("job scheduling", "rate limiting")),
)

_DECISIONS = (
    Decision("Poll the database for Conduit events",
             "Polling needed no new infrastructure, and a minute of delay was acceptable at first.",
             "superseded", "2023-02-13", "Conduit", ("Anders Okonkwo",), "Conduit first architecture",
             ("PostgreSQL",)),
    Decision("Queue Conduit events in RabbitMQ",
             "A broker delivers within a second and takes the load off the primary database.",
             "superseded", "2024-01-22", "Conduit", ("Sam Petrakis",), "Message broker comparison",
             ("RabbitMQ",), "Poll the database for Conduit events",
             "Polling had grown to a third of the database's load."),
    Decision("Charge a flat fee per seat for Atlas",
             "A price per seat was the simplest to explain and to invoice.",
             "superseded", "2024-03-11", "Atlas", ("Leila Marchetti",), "Seat plans for the first release",
             ("pricing", "invoicing")),
    Decision("Stream Conduit events through Kafka",
             "Billing has to replay a month of events in order, which only a log can offer.",
             "accepted", "2025-04-07", "Conduit", ("Anders Okonkwo", "Sam Petrakis"), "Replayable event log design",
             ("Kafka", "data retention"), "Queue Conduit events in RabbitMQ",
             "A queue forgets what it has delivered, so lost usage could not be recovered."),
    Decision("Adopt usage-based pricing for Atlas",
             "Small customers were leaving over seats that they did not use, while the heaviest paid less than they "
             "cost to serve.",
             "accepted", "2025-09-15", "Atlas", ("Dana Whitlock", "Leila Marchetti"), "Metered plans proposal",
             ("pricing", "usage metering"), "Charge a flat fee per seat for Atlas",
             "The number of seats no longer tracked either value or cost."),
    Decision("Rewrite Wayfarer in Flutter",
             "One code base would halve the work on each feature, but the prototype failed its screen-reader tests.",
             "rejected", "2026-01-19", "Wayfarer", ("Camille Nakagawa",), "Cross-platform prototype findings",
             ("Flutter", "accessibility")),
    Decision("Require passkeys for Keystone administrators",
             "Both of last year's account takeovers began with a phished one-time code.",
             "accepted", "2026-05-04", "Keystone", ("Rohan Delacroix",), "Phishing-resistant sign-in design",
             ("passkeys", "authentication")),
    Decision("Build Beacon on ClickHouse",
             "Alerts scan ninety days of usage, which took 40 seconds in rows and under one in columns.",
             "proposed", "2026-10-12", "Beacon", ("Emeka Lindholm", "Mei Thornton"), "Columnar store evaluation",
             ("ClickHouse", "anomaly detection")),
)
# fmt: on

CORE = Division(
    head=Person("Imogen Castellanos", "Chief Executive Officer", "2019-01-07"),
    teams=_TEAMS,
    projects=_PROJECTS,
    topics=tuple(dict.fromkeys(topic for project in _PROJECTS for topic in project.topics)),
    decisions=_DECISIONS,
    aliases={"PostgreSQL": ["Postgres"], "Kubernetes": ["k8s"], "continuous integration": ["CI"]},
)
