"""The word lists that names are drawn from. They share no name with the core, which so stays unique at any scale."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


FIRST_NAMES = _words("""
    Aaron Abdul Abigail Adaeze Adrian Agnes Ahmed Aiko Akira Alan Alberto Alejandra Alexis Alice Alina Amelia Amir
    Ananya Andrea Angela Anika Anita Anton Antonia Arash Ariel Arthur Asha Astrid Aurora Ayumi Baraka Barbara Beatriz
    Benedict Bianca Bilal Boris Brenda Brian Bruno Caleb Carlos Carmen Caroline Catherine Cecilia Cedric Celine
    Charles Chidi Chiara Christopher Clara Claudia Colin Cristina Cyrus Dalia Damian Daria Darius David Deborah Deepak
    Denise Derek Diego Dimitra Divya Dominic Dorothy Douglas Eduardo Edwin Efua Eleanor Elias Elif Elise Emil Emily
    Enrique Erika Esther Ethan Eugene Evelyn Ezra Fabian Farah Farid Federico Fernanda Fiona Florian Frances Francisco
    Freya Gabriel Gareth Gaurav Gemma George Gideon Giovanni Giulia Gloria Goran Gregory Greta Gustavo Hamza Hana
    Harriet Haruto Hassan Hector Helena Hiroshi Hugo Ibrahim Idris Ilse Imran Inés Irene Irina Isaac Ivan Jacob Jamal
    Janet Jasmine Javier Jennifer Jerome Jiho Joanna Joaquín Johan Jonas Jorge Josephine Julian Juliet Jürgen Kamal
    Karen Karim Katarina Kavya Keiko Keith Kenji Kevin Khadija Kiran Klaus Kofi Laura Lawrence Leon Leticia Liam
    Linnea Lorenzo Louise Lucas Luis Lydia Madeleine Magnus Malik Manuel Marek Mariam Marisol Martin Matilda Matthias
    Maurice Meera Melanie Michael Miguel Milan Miriam Mohamed Monica Moses Naomi Natalia Nathan Naveen Neha Nicolas
    Nikhil Nina Nkechi Noor Nora Octavia Odette Olga Olivia Orla Oscar Owen Pablo Paloma Patrick Paula Pavel Pedro
    Penelope Peter Philippa Pierre Pooja Quentin Rachel Radu Rahul Ramona Raquel Ravi Rebecca Renée Ricardo Richard
    Rita Roberto Rosa Ruben Ryan Sabine Sakura Salma Sandra Sanjay Santiago Sebastian Selin Sergei Shreya Silvia Simon
    Siobhan Soren Stefan Stella Sunita Susanna Sven Takeshi Tamara Tariq Tatiana Teresa Thandiwe Thomas Timothy Ulrich
    Uma Ursula Valentina Vanessa Vera Veronica Vikram Vincent Vivian Walter Wanjiru Wendy Wesley Xavier Ximena Yara
    Yasmin Yosef Yuki Yvonne Zachary Zainab Zoltan Zuri
""")

LAST_NAMES = _words("""
    Abbott Abdi Abraham Acosta Adler Agarwal Aguilar Akhtar Almeida Amato Andersson Andrade Antonov Appiah Arslan
    Asante Atkinson Aydin Azevedo Babic Bailey Bajwa Balogun Banerjee Barbosa Barnes Bauer Becker Bennett Bergstrom
    Bhatt Bianchi Blanchard Bondarenko Botha Bouchard Bradley Brennan Bryant Burke Cabrera Caldwell Campbell Cardoso
    Carlsson Carvalho Chandra Chaudhry Chavez Cheung Choi Chopra Clarke Cohen Colombo Conti Contreras Crawford Cruz
    Cunningham Dahl Davies Desai Dhillon Dietrich Dimitrov Dlamini Dominguez Donovan Douglass Duarte Dumont Dunne
    Eastman Edwards Ekström Elliott Endo Engel Erdem Escobar Esposito Evans Eze Falk Farrell Faulkner Fernandez
    Ferrari Figueroa Fitzgerald Fleming Flores Fontaine Forsberg Fournier Fraser Friedman Fuentes Fujita Gallagher
    García Gauthier Georgiou Ghosh Gibson Gomez Gonzalez Gordon Greco Griffin Guerrero Gupta Gutierrez Hakimi
    Halvorsen Hamilton Hansen Harrington Hashemi Hayashi Henderson Hernandez Hoffmann Holloway Horvath Hossain Huang
    Hughes Hussein Ibarra Igwe Inoue Iqbal Ishikawa Ivanov Iyer Jacobsen Jankowski Jansen Jenkins Jimenez Johansson
    Joshi Jovanovic Kamara Kaplan Kapoor Karimi Kato Kaufman Keller Kennedy Khalil Kimura Klein Kobayashi Koenig
    Korhonen Kovacs Kozlov Krause Krishnan Kumar Kuznetsov Lambert Larsen Lawson Lefebvre Lehmann Levy Lewandowski
    Lombardi Lopez Lozano Lynch Macdonald Maguire Mahlangu Malhotra Mancini Markovic Martinez Matsumoto Mbeki McCarthy
    Medina Mendoza Menon Meyer Mitchell Molina Montgomery Morales Morrison Mukherjee Müller Murphy Mwangi Nakamura
    Navarro Ndlovu Nielsen Nikolaidis Njoroge Nowak Nwosu Nyberg Ochieng Odhiambo Ogawa Oliveira Olsen Ortega Osei
    Owusu Ozturk Pacheco Palmer Pappas Patel Pedersen Pereira Perez Pham Phillips Pillai Popescu Prasad Quinlan
    Quintero Qureshi Rahman Ramirez Reddy Reyes Reynolds Ribeiro Ricci Richter Rivera Robinson Romano Rossi Roussel
    Ruiz Saito Salazar Sanchez Sandberg Santos Sato Schneider Schultz Serrano Shapiro Sharma Silva Simmons Singh
    Sokolov Soto Steiner Stewart Suzuki Svensson Szabo Takahashi Tanaka Teixeira Thompson Torres Toure Tremblay Ueda
    Underwood Usman Valdez Vargas Vasquez Verma Virtanen Visser Vogel Wagner Wallace Watanabe Weber Wilson Wojcik
    Wright Yamamoto Yildiz Yoshida Zamora Zhang Zhou Zimmermann
""")

MARKETS = _words("""
    Adriatic Aegean Alpine Amazonian Andean Anatolian Arabian Arctic Atlantic Australian Balkan Baltic Benelux
    Brazilian British Canadian Caribbean Caspian Celtic Danube Egyptian French German Gulf Himalayan Iberian Indian
    Indonesian Italian Japanese Kenyan Korean Mekong Mexican Midwest Nigerian Nordic Pacific Patagonian Saharan
""")

INDUSTRIES = _words("""
    Advertising Agriculture Automotive Aviation Banking Construction Defence Education Energy Fashion Forestry Freight
    Gaming Government Grocery Healthcare Hospitality Insurance Lending Logistics Manufacturing Maritime Media Mining
    Pharma Publishing Rail Retail Telecom Travel
""")

CODE_ADJECTIVES = _words("""
    Agile Amber Ancient Arid Ashen Autumn Azure Bold Brass Brave Bright Brisk Bronze Calm Cedar Clever Cobalt Copper
    Coral Cosmic Crimson Crystal Daring Dusky Eager Ebony Electric Emerald Fabled Fearless Fiery Flint Frosty Gallant
    Gentle Gilded Golden Granite Hardy Hazel Hidden Hollow Humble Indigo Iron Ivory Jade Jolly Keen Lilac Lively Lofty
    Lucid Lucky Lunar Maple Marble Mellow Merry Mighty Misty Mossy Nimble Noble Ochre Olive Onyx Opal Patient Pearl
    Placid Plucky Polar Proud Purple Quartz Quiet Radiant Rapid Regal Roaming Ruby Rustic Saffron Sandy Sapphire
    Scarlet Serene Silent Silver Sleek Solar Steady Stormy Sturdy Swift Tawny Teal Velvet Violet
""")

CODE_NOUNS = _words("""
    Albatross Antelope Anvil Arrow Badger Beaver Bison Bobcat Canyon Caribou Cheetah Comet Compass Condor Cougar
    Coyote Crane Cricket Cypress Dingo Dolphin Dragon Eagle Egret Elk Ember Falcon Ferret Finch Fjord Flamingo Fox
    Gazelle Gecko Geyser Glacier Gopher Grove Hawk Hedgehog Heron Ibex Iguana Impala Jackal Jaguar Juniper Kestrel
    Koala Lagoon Lantern Lark Lemur Leopard Llama Lotus Lynx Magpie Mammoth Marlin Meadow Meteor Mongoose Moose
    Narwhal Nebula Ocelot Orchid Oriole Osprey Otter Owl Panda Panther Pelican Penguin Phoenix Puffin Quail Rabbit
    Raven Reef Salmon Sequoia Sparrow Spruce Stork Summit Tiger Toucan Tundra Turtle Viper Walrus Willow Wolf Wombat
    Wren Yak Zebra
""")

TOPIC_QUALIFIERS = _words("""
    adaptive assisted automated batch bulk cross-border delegated distributed domestic embedded enterprise federated
    hourly in-store inbound incremental interactive manual multilingual nightly on-device outbound partner predictive
    prepaid real-time recurring regional seasonal wholesale
""")

TOPIC_OBJECTS = _words("""
    address appointment asset auction booking campaign cart catalog claim consent contract coupon credit currency
    delivery deposit discount fleet fraud image inventory lease licence loan loyalty meter order parcel payout payroll
    quote receipt refund review route sensor shipment subscription supplier warranty
""")

TOPIC_ACTIVITIES = _words("""
    aggregation allocation archiving classification clustering deduplication dispatch enrichment estimation export
    forecasting import indexing ingestion matching moderation monitoring optimization planning provisioning ranking
    reconciliation replication routing scoring screening settlement tracking validation verification
""")

TECHNOLOGIES = _words("""
    Airflow BigQuery Cassandra CockroachDB DynamoDB Elasticsearch Flink MariaDB MongoDB NATS Pulsar Redis Snowflake
    Spanner Spark SQLite Temporal
""")
