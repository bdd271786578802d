fixed
