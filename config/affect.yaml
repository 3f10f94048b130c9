# Every parameter, at its default. `/**` makes the file work in any namespace.
/**:
  ros__parameters:
    autostart: true           # false leaves configuring and activating to a lifecycle manager

    image_transport: raw      # or compressed: JPEG or PNG from <image>/compressed
    image_reliability: auto   # follow the publisher; or reliable, best_effort
    image_rotation: auto      # or 0, 90, 180, 270: degrees clockwise that turn the image upright
    camera_timeout: 2.0       # seconds without a usable frame until the emotion is `none`
    max_rate: 0.0             # frames a second to process at most; 0 is all
    ignore_regions: [0.0, 0.0, 0.0, 0.0]  # left, top, right, bottom of each, as shares of the image
    threads: 1                # for inference
    models_dir: ""            # where `affect models fetch` put its models; empty for the cache folder

    face:
      source: camera          # or ros4hri: take the faces of a running detector, under its ids
      model: ""               # a folder from `affect train face`; empty for the shipped model
      min_size: 40            # the smallest face to read, in pixels; smaller costs more

    body:
      source: camera          # or ros4hri, markers (Azure Kinect), or none, which saves most time
      model: ""               # a folder from `affect train body`; empty for the shipped model
      interactions: false     # classify what two people near each other do
      interaction_model: ""   # a folder from `affect train interactions`; empty for the shipped model

    ros4hri:
      publish: false          # REP-155 under /humans; implied by a ros4hri source; needs hri_msgs

    residents:
      source: face            # or ros4hri: take names from the robot's person manager
      strangers: auto         # read the unrecognised while nobody has opted out; or withhold, read

    mood:
      low: -0.28              # a mood is low below this valence
      high: 0.25              # and high above this
      seconds: 30.0           # the time constant of its average

    learning:
      enabled: true           # false also empties the memory
      method: full            # or baseline, or plain, to compare
      period: 300.0           # seconds between rounds
      state_dir: ""           # residents and what is learned; empty for ~/.ros/affect_node/affect
